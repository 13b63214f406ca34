# What src/ir/halide_version.h cannot find out for itself: it must define Halide's functions, and no template can
# change how many parameters a function has. So the headers are searched.

# Each is MACRO=PATTERN. The macro is 1 if the pattern is there, and 0 if not.
set(boundsmith_halide_features
    "BOUNDSMITH_OFFLOAD_TAKES_STRICTNESS=Stmt inject_gpu_offload\\([^)]*bool"
    "BOUNDSMITH_CONSTANT_BOUNDS_TAKE_VALUES=ConstantInterval constant_integer_bounds\\([^{}]*FuncValueBounds \\*"
    "BOUNDSMITH_HAS_OR_CONDITION=Expr or_condition_over_domain\\("
    "BOUNDSMITH_HAS_BOUNDS_TEST=void bounds_test\\(")

# Sets `result` to the definitions for the Halide whose headers are the other arguments.
function(boundsmith_find_halide_features result)
    set(text "")
    foreach(header IN LISTS ARGN)
        file(READ "${header}" part)
        string(APPEND text "${part}")
    endforeach()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(definitions "")
    foreach(feature IN LISTS boundsmith_halide_features)
        string(REGEX MATCH "^([A-Z_]+)=(.*)" feature "${feature}")
        set(name "${CMAKE_MATCH_1}")
        if(text MATCHES "${CMAKE_MATCH_2}")
            list(APPEND definitions "${name}=1")
        else()
            list(APPEND definitions "${name}=0")
        endif()
    endforeach()
    set(${result} ${definitions} PARENT_SCOPE)
endfunction()
