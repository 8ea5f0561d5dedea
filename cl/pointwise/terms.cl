// A function for each operator. The host prints an expression as calls of these, one for each term:
//
// TERMS  a line for each, such as `const lanes t2 = term_add(t0, t1, t0);`. The program says what
//        SAMPLE(input, channel), CHANNEL() and NUMBER(index) are. A channel of -1 is the result's own.
// RESULT the last term.

#define DEFINE_TERM(name, value) \
  FUNCTION lanes term_##name(lanes a, lanes b, lanes c) { return value; }
EACH_OPERATOR(DEFINE_TERM)
#undef DEFINE_TERM
