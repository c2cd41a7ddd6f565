"""The command line. Each command imports torch only when it runs."""
