summary: Builds SQL with an f-string, into which only question marks go.
labelledBy: model
tags: [python, clean]
defects: []
