// A whole program, which prints the squares of 0 to 7.
func.func @main() {
  %numbers = vector.step : vector<8xindex>
  %squares = arith.muli %numbers, %numbers : vector<8xindex>
  vector.print %squares : vector<8xindex>
  return
}
