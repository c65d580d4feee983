summary: Removes a security step from CI, which the next step's script already runs.
labelledBy: model
tags: [yaml, shell, clean, cross-file]
defects: []
