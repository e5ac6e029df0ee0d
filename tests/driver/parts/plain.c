#if defined(__cplusplus) || defined(__HIP__)
#error "this file must stay C"
#endif

int size_of_character_constant(void) { return sizeof 'a'; }
