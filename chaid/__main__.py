"""`python -m chaid` is the `chaid` command."""

from chaid.cli import main

if __name__ == "__main__":
    main()
