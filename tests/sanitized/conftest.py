import sys

# These tests need the module that `make test-sanitized` builds.
collect_ignore_glob = [] if "tests.sanitized.plugin" in sys.modules else ["test_*.py"]
