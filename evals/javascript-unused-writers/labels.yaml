summary: Deletes the two writers that the index does not export.
labelledBy: model
tags: [javascript, correctness, cross-file]
deleted: [src/writers/fixed.mjs, src/writers/yaml.mjs]
defects:
  - category: correctness
    why: The warehouse feed loads fixed.mjs by name, so it fails, and the feeds after it are never sent.
    file: src/writers/fixed.mjs
    quote: export const write
    also:
      - file: config/feeds.json
        quote: '"layout": "fixed"'
      - file: src/feeds.mjs
        quote: await import(`./writers/${layout}.mjs`)
