%YAML 1.1
%TAG !y! tag:yaml.org,2002:
---
base: &base {a: 1, b: [yes, ~, 0x1f, 017, 0b11, 1_000, -1.5e3, .5]}
merged: {<<: [*base, {c: &n 02}], a: *n}
? 1.5
: !y!binary aGk=
tagged: [!!str 1, !!int "2", !!float 3, !!bool on, !!null '', !other x]
quoted: "\t\0\x41\u00e9\U0001F600"
block: |+
  kept
folded: >-
  one
  line
...
--- [a, 'it''s']
