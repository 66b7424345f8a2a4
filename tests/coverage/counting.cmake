# The build of `make coverage`. Without optimisation, each line keeps its own count.
add_library(penstock_counted_exit STATIC ${CMAKE_CURRENT_LIST_DIR}/exit.c)
link_libraries(penstock_counted_exit)
add_link_options(--coverage -Wl,--wrap=_exit,--undefined=__wrap__exit)
add_compile_options(--coverage -fprofile-update=atomic)
set(CMAKE_C_FLAGS_RELEASE "-O0")
