"""The report, the digest and the console: one page, with different scripts and no build step."""
