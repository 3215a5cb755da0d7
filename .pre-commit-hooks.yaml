- id: casefile-check
  name: casefile check
  description: Gate review bundles, handovers, reports and AGENT_HANDOFF.md
  language: rust
  entry: casefile check
  files: (^|/)(reviews/.*|casefile-[^/]*|handovers/[^/]*-(handover|report)|AGENT_HANDOFF)\.md$
  exclude: (^|/)README\.md$
  require_serial: true
