"""What every part needs: options, reports, files, names and threads. It never imports bpy."""
