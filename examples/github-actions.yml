# Copy this to .github/workflows/ in your project. It shows each finding on its line in a pull request.
name: Boundsmith
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Keep a wheel that you built where your project can reach it.
      - run: pip install pytest wheels/boundsmith-*.whl
      - uses: actions/cache@v4
        with:
          path: ~/.cache/boundsmith
          key: boundsmith-${{ github.sha }}
          restore-keys: boundsmith-
      - run: boundsmith check --pipeline --budget 10m --sarif boundsmith.sarif -- pytest
      - if: ${{ !cancelled() && hashFiles('boundsmith.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: boundsmith.sarif
