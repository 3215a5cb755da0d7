name: Review bundles
on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The branch itself, with the commit that each bundle's diff starts from.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Install casefile
        env:
          CASEFILE_GIT: ${{ vars.CASEFILE_GIT }} # the URL of casefile's repository
        run: cargo install --locked --git "$CASEFILE_GIT" casefile
      - name: Verify the bundles of this pull request
        shell: bash
        run: |
          git diff -z --name-only --diff-filter=d "origin/$GITHUB_BASE_REF..." -- 'reviews/*.md' |
            xargs -0 -r casefile check --verify --format github --
