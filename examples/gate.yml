# Runs the suite against the base branch's assistant and then the pull request's, and fails on what is new.
# Save it as .github/workflows/gate.yml, and change the two lines marked "yours".
name: RAG regression gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      # Yours: the assistant, as module:name or file.py:name within each checkout.
      TARGET: assistant.py:answer
    steps:
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: change
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install
        # Yours: a file that names your assistant's dependencies and rag-regression.
        run: pip install -r change/requirements.txt

      # Both runs take the pull request's cases, so that every case has a pair.
      # An undecided base stops the job: it could not tell which failures are new.
      - name: Run the base branch
        working-directory: base
        run: rag-regression run ../change/cases --target "$TARGET" --report-only --no-baseline --json ../base.json

      - name: Run the pull request
        working-directory: change
        run: >
          rag-regression run cases --target "$TARGET" --baseline ../base.json
          --junit ../junit.xml --html ../report.html --markdown ../summary.md

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rag-regression
          path: |
            report.html
            junit.xml
