# Defines z3::libz3, from Z3's own CMake config or, as its wheel has none, from a bare prefix in Z3_ROOT.
include(FindPackageHandleStandardArgs)

if(NOT Z3_ROOT)
    find_package(Z3 CONFIG QUIET)
    if(Z3_FOUND)
        find_package_handle_standard_args(Z3 CONFIG_MODE)
        return()
    endif()
endif()

find_path(Z3_INCLUDE_DIR z3++.h)
find_library(Z3_LIBRARY z3)
find_package_handle_standard_args(Z3 REQUIRED_VARS Z3_LIBRARY Z3_INCLUDE_DIR)

if(Z3_FOUND AND NOT TARGET z3::libz3)
    add_library(z3::libz3 UNKNOWN IMPORTED)
    set_target_properties(z3::libz3 PROPERTIES
        IMPORTED_LOCATION "${Z3_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${Z3_INCLUDE_DIR}")
endif()
