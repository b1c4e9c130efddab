// Closes the bracket that AllowWindowsPlatformTypes.h opens.
// Evidence: as for that header, and open projects that define TRUE and FALSE again after this one.

#if !defined(STAND_IN_ALLOWS_WINDOWS_TYPES)
#error "No bracket around Windows' headers is open."
#endif
#undef STAND_IN_ALLOWS_WINDOWS_TYPES

#undef TRUE
#undef FALSE
