summary: Uses SHA-1 and a plain comparison, for cache tags on public files that the server itself holds.
labelledBy: model
tags: [javascript, clean]
defects: []
