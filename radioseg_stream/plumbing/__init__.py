"""What any program needs: files, clocks, logs, downloads and work in the background."""
