# After ir-vectorize: two ids, each with half the rows of every vector result.
multiplicity: [2]
