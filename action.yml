name: pipecrawl audit
description: Audits a built folder or a preview of a site, and fails on new faults.

inputs:
  url:
    description: The URL at which the site is published.
    required: true
  folder:
    description: The built site, which is read without the network. Give this or preview.
    default: ""
  preview:
    description: The URL of a dev server or deploy preview that serves the site. Give this or folder.
    default: ""
  baseline:
    description: A file of findings that are known, such as the output "findings" of an earlier step.
    default: ""
  fail-on:
    description: The least severity that fails the job, one of error, warning, notice and none.
    default: error
  quiet:
    description: With "true" there are no annotations and no job summary, as for making a baseline.
    default: "false"
  crawl-options:
    description: A file of further options for crawl, one a line.
    default: ""
  audit-options:
    description: A file of further options for report audit, one a line.
    default: ""

outputs:
  findings:
    description: The path of a file with all findings, to use as a baseline.
    value: ${{ steps.audit.outputs.findings }}
  report:
    description: The path of the HTML report.
    value: ${{ steps.audit.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build pipecrawl
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/build"'

    # The inputs reach the shell as variables, so that they stay text.
    - name: Audit the site
      id: audit
      shell: bash
      env:
        URL: ${{ inputs.url }}
        FOLDER: ${{ inputs.folder }}
        PREVIEW: ${{ inputs.preview }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        QUIET: ${{ inputs.quiet }}
        CRAWL_OPTIONS: ${{ inputs.crawl-options }}
        AUDIT_OPTIONS: ${{ inputs.audit-options }}
      run: |
        if [ "${FOLDER:+given}" = "${PREVIEW:+given}" ]; then
          echo "::error::Give one of the inputs folder and preview."
          exit 2
        fi
        pipecrawl=$GITHUB_ACTION_PATH/bin/pipecrawl
        work=$(mktemp -d "$RUNNER_TEMP/pipecrawl.XXXXXX")
        audit() { "$pipecrawl" report audit ${AUDIT_OPTIONS:+"--options=$AUDIT_OPTIONS"} "$@" "$work/crawl"; }

        "$pipecrawl" crawl --audit -d "$work/crawl" ${FOLDER:+"--root=$FOLDER"} ${PREVIEW:+"--preview=$PREVIEW"} \
          ${CRAWL_OPTIONS:+"--options=$CRAWL_OPTIONS"} -- "$URL"
        audit --fail-on none --format jsonl --baseline /dev/null --out "$work/findings.jsonl"
        printf 'findings=%s\nreport=%s\n' "$work/findings.jsonl" "$work/crawl/report.html" >>"$GITHUB_OUTPUT"

        annotations=-
        if [ "$QUIET" = true ]; then
          annotations=/dev/null
        else
          audit --fail-on none --format markdown ${BASELINE:+"--baseline=$BASELINE"} --out - >>"$GITHUB_STEP_SUMMARY"
        fi
        audit "--fail-on=$FAIL_ON" --format github ${BASELINE:+"--baseline=$BASELINE"} --out "$annotations"
