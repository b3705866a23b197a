# Stand-ins for the manual's commands that would wait for a person, measure for long, or need an
# install. The last use of a flag wins.
vi() { test -s "$1"; }
ir-bench() { command ir-bench "$@" --rounds 1 --round-ms 1 --no-peak; }
ir-tune() { command ir-tune "$@" --trials 1; }
diff() { command diff "$@" || [ $? = 1 ]; }
make() { command make -I "${root:?}/share/make" "$@"; }
python3() { command "${python:?}" "$@"; }
