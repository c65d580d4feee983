summary: Replaces snprintf with strcpy, into a buffer of exactly the right size.
labelledBy: model
tags: [c, clean]
defects: []
