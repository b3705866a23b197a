# Tag the first contraction, however it is spelled, for a later step.
interface: contraction
nth: 0
set-tag: first
