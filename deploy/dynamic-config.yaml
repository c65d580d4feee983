# Without these two, fairness keys and priorities are ignored.
matching.useNewMatcher:
  - value: true
matching.enableFairness:
  - value: true

# Order is kept only within a partition, and one carries far more tasks than a fleet's model can answer.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1
