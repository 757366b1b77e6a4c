"""Set-up, building and linting. The Makefile runs these from the root of the checkout."""
