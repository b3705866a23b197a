/* gcc would carry a window's loads from trip to trip, in the registers that the sums need. */
#ifndef __clang__
#pragma GCC optimize("no-predictive-commoning")
#endif
