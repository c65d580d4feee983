summary: Swallows an exception, which means only what the check that it replaces did.
labelledBy: model
tags: [java, clean]
defects: []
