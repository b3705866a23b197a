# The names that generated C cannot take from the IR.

# What the generated C itself uses. A header is included where one of its names appears.
headers:
  math.h:
    INFINITY NAN acos acosf acosh acoshf asin asinf asinh asinhf atan atan2 atan2f atanf atanh
    atanhf cbrt cbrtf ceil ceilf copysign copysignf cos cosf cosh coshf erf erfc erfcf erff exp
    exp2 exp2f expf expm1 expm1f fabs fabsf floor floorf fma fmaf fmax fmaxf fmod fmodf ilogb
    ilogbf isfinite isinf islessgreater isnan isnormal isunordered ldexp ldexpf log log10 log10f
    log1p log1pf log2 log2f logf nearbyint nearbyintf pow powf round roundf signbit sin sinf sinh
    sinhf sqrt sqrtf tan tanf tanh tanhf trunc truncf
  stdbool.h:
    bool false true
  stddef.h:
    size_t
  stdint.h:
    INT16_MIN INT32_MAX INT32_MIN INT64_MAX INT64_MIN INT8_MIN PTRDIFF_MAX UINT64_MAX int16_t
    int32_t int64_t int8_t uint16_t uint32_t uint64_t uint8_t uintptr_t
  stdio.h:
    fprintf printf putchar stderr
  stdlib.h:
    aligned_alloc free malloc
  string.h:
    memcmp memcpy
  sys/auxv.h:
    AT_HWCAP HWCAP_SVE getauxval
  time.h:
    timespec_get

# Of C and C++.
keywords:
  alignas alignof and and_eq asm assert auto bitand bitor break case catch char char16_t char32_t
  char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
  constinit continue decltype default delete do double dynamic_cast else enum errno explicit
  export extern float for friend goto i386 if inline int long main mutable namespace new noexcept
  not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
  restrict return short signed sizeof static static_assert static_cast struct switch template this
  thread_local throw try typedef typeid typename typeof typeof_unqual union unsigned using virtual
  void volatile wchar_t while xor xor_eq

# Of the headers above, besides the limits of <stdint.h>.
macros:
  BIG_ENDIAN BUFSIZ BYTE_ORDER CLOCKS_PER_SEC CLOCK_BOOTTIME CLOCK_BOOTTIME_ALARM CLOCK_MONOTONIC
  CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC_RAW CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME
  CLOCK_REALTIME_ALARM CLOCK_REALTIME_COARSE CLOCK_TAI CLOCK_THREAD_CPUTIME_ID EOF EXIT_FAILURE
  EXIT_SUCCESS FD_CLR FD_ISSET FD_SET FD_SETSIZE FD_ZERO FILENAME_MAX FOPEN_MAX FP_ILOGB0
  FP_ILOGBNAN FP_INFINITE FP_NAN FP_NORMAL FP_SUBNORMAL FP_ZERO HUGE_VAL HUGE_VALF HUGE_VALL
  LITTLE_ENDIAN L_ctermid L_tmpnam MATH_ERREXCEPT MATH_ERRNO MB_CUR_MAX M_1_PI M_2_PI M_2_SQRTPI
  M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2 M_PI_4 M_SQRT1_2 M_SQRT2 NFDBITS NULL PDP_ENDIAN
  PTRDIFF_MIN P_tmpdir RAND_MAX SEEK_CUR SEEK_END SEEK_SET SIG_ATOMIC_MAX SIG_ATOMIC_MIN SIZE_MAX
  TIMER_ABSTIME TIME_UTC TMP_MAX WCHAR_MAX WCHAR_MIN WCONTINUED WEXITED WEXITSTATUS WIFCONTINUED
  WIFEXITED WIFSIGNALED WIFSTOPPED WINT_MAX WINT_MIN WNOHANG WNOWAIT WSTOPPED WSTOPSIG WTERMSIG
  WUNTRACED alloca be16toh be32toh be64toh fpclassify htobe16 htobe32 htobe64 htole16 htole32
  htole64 isgreater isgreaterequal isless islessequal le16toh le32toh le64toh linux
  math_errhandling offsetof stdin stdout unix

# The rest of the C library. A variable may hide one of these; a function or global may not.
library:
  FILE a64l abort abs acoshl acosl arc4random arc4random_buf arc4random_uniform asctime asctime_r
  asinhl asinl at_quick_exit atan2l atanhl atanl atexit atof atoi atol atoll bcmp bcopy blkcnt_t
  blksize_t bsearch bzero cabs cabsf cabsl cacos cacosf cacosh cacoshf cacoshl cacosl caddr_t
  calloc carg cargf cargl casin casinf casinh casinhf casinhl casinl catan catanf catanh catanhf
  catanhl catanl cbrtl ccos ccosf ccosh ccoshf ccoshl ccosl ceill cexp cexpf cexpl cimag cimagf
  cimagl clearenv clearerr clearerr_unlocked clock clock_getcpuclockid clock_getres clock_gettime
  clock_nanosleep clock_settime clock_t clockid_t clog clogf clogl close conj conjf conjl
  copysignl coshl cosl cpow cpowf cpowl cproj cprojf cprojl creal crealf creall csin csinf csinh
  csinhf csinhl csinl csqrt csqrtf csqrtl ctan ctanf ctanh ctanhf ctanhl ctanl ctermid ctime
  ctime_r daddr_t daylight dev_t difftime div div_t double_t dprintf drand48 drand48_r drem dremf
  dreml dysize ecvt ecvt_r erand48 erand48_r erfcl erfl execl execv exit exp10 exp10f exp10l exp2l
  expl explicit_bzero expm1l fabsl fclose fcvt fcvt_r fd_mask fd_set fdim fdimf fdiml fdopen
  feclearexcept fegetenv fegetexceptflag fegetround feholdexcept fenv_t feof feof_unlocked
  feraiseexcept ferror ferror_unlocked fesetenv fesetexceptflag fesetround fetestexcept
  feupdateenv fexcept_t fflush fflush_unlocked ffs ffsl ffsll fgetc fgetc_unlocked fgetpos fgets
  fileno fileno_unlocked finite finitef finitel float_t flockfile floorl fmal fmaxl fmemopen fmin
  fminf fminl fmodl fopen fork fpos_t fputc fputc_unlocked fputs fread fread_unlocked freopen
  frexp frexpf frexpl fsblkcnt_t fscanf fseek fseeko fsetpos fsfilcnt_t fsid_t ftell ftello
  ftrylockfile funlockfile fwrite fwrite_unlocked gamma gammaf gammal gcvt getc getc_unlocked
  getchar getchar_unlocked getdelim getenv getline getloadavg getsubopt gettext getw gid_t gmtime
  gmtime_r hypot hypotf hypotl id_t ilogbl index initstate initstate_r ino_t int_fast16_t
  int_fast32_t int_fast64_t int_fast8_t int_least16_t int_least32_t int_least64_t int_least8_t
  intmax_t intptr_t isalnum isalpha isascii isblank iscntrl isdigit isgraph isinff isinfl islower
  isnanf isnanl isprint ispunct isspace isupper iswalnum iswalpha iswblank iswcntrl iswctype
  iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit isxdigit j0 j0f j0l j1
  j1f j1l jn jnf jnl jrand48 jrand48_r key_t l64a labs lcong48 lcong48_r ldexpl ldiv ldiv_t lgamma
  lgamma_r lgammaf lgammaf_r lgammal lgammal_r llabs lldiv lldiv_t llrint llrintf llrintl llround
  llroundf llroundl locale_t localtime localtime_r loff_t log10l log1pl log2l logb logbf logbl
  logl lrand48 lrand48_r lrint lrintf lrintl lround lroundf lroundl max_align_t mblen mbstowcs
  mbtowc memccpy memchr memcmp memmove mempcpy memset mkdtemp mkstemp mkstemps mktemp mktime
  mode_t modf modff modfl mrand48 mrand48_r nan nanf nanl nanosleep nearbyintl nextafter
  nextafterf nextafterl nexttoward nexttowardf nexttowardl nlink_t nrand48 nrand48_r off_t on_exit
  open open_memstream pclose perror pid_t popen posix_memalign pow10 pow10f powl pselect
  pthread_attr_t pthread_barrier_t pthread_barrierattr_t pthread_cond_t pthread_condattr_t
  pthread_key_t pthread_mutex_t pthread_mutexattr_t pthread_once_t pthread_rwlock_t
  pthread_rwlockattr_t pthread_spinlock_t pthread_t ptrdiff_t putc putc_unlocked putchar_unlocked
  putenv puts putw qecvt qecvt_r qfcvt qfcvt_r qgcvt qsort quad_t quick_exit rand rand_r random
  random_r read realloc reallocarray realpath remainder remainderf remainderl remove remquo
  remquof remquol rename renameat rewind rindex rint rintf rintl roundeven roundevenf roundl
  rpmatch scalb scalbf scalbl scalbln scalblnf scalblnl scalbn scalbnf scalbnl scanf seed48
  seed48_r select setbuf setbuffer setenv setlinebuf setstate setstate_r setvbuf signgam
  significand significandf significandl sigset_t sincos sincosf sincosl sinhl sinl snprintf
  sprintf sqrtl srand srand48 srand48_r srandom srandom_r sscanf ssize_t stpcpy stpncpy strcasecmp
  strcasecmp_l strcat strchr strcmp strcoll strcoll_l strcpy strcspn strdup strerror strerror_l
  strerror_r strftime strftime_l strlen strncasecmp strncasecmp_l strncat strncmp strncpy strndup
  strnlen strpbrk strrchr strsep strsignal strspn strstr strtod strtof strtok strtok_r strtol
  strtold strtoll strtoq strtoul strtoull strtouq strxfrm strxfrm_l suseconds_t system tanhl tanl
  tempnam tgamma tgammaf tgammal time time_t timegm timelocal timer_create timer_delete
  timer_getoverrun timer_gettime timer_settime timer_t timezone tmpfile tmpnam tmpnam_r toascii
  tolower toupper towctrans towlower towupper truncl tzname tzset u_char u_int u_int16_t u_int32_t
  u_int64_t u_int8_t u_long u_quad_t u_short uid_t uint uint_fast16_t uint_fast32_t uint_fast64_t
  uint_fast8_t uint_least16_t uint_least32_t uint_least64_t uint_least8_t uintmax_t ulong ungetc
  unsetenv ushort va_list valloc vdprintf vfprintf vfscanf vprintf vscanf vsnprintf vsprintf
  vsscanf wcstombs wctomb wctrans wctrans_t wctype wctype_t wint_t write y0 y0f y0l y1 y1f y1l yn
  ynf ynl
