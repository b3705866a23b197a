# Start each tile from its own fill, and finish it while it is in registers.
do: auto
