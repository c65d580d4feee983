summary: Removes the lock from a shared map, which nothing writes to once it is built.
labelledBy: model
tags: [go, clean, cross-file]
defects: []
