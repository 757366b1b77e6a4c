"""OBJ and MTL files with a CommonMCOBJ header."""
