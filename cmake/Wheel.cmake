# Halide and Z3 are the wheels of the Python in BOUNDSMITH_WHEELS_OF, unless their roots are given.

function(boundsmith_find_wheel variable package)
    if(${variable})
        return()
    endif()
    execute_process(
        COMMAND "${BOUNDSMITH_WHEELS_OF}" -c
                "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
        OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "${BOUNDSMITH_WHEELS_OF} has no ${package} wheel. In a checkout, ./boundsmith installs it.")
    endif()
    set(${variable} "${folder}" CACHE PATH "The folder of the ${package} wheel")
endfunction()

boundsmith_find_wheel(Halide_ROOT halide)
boundsmith_find_wheel(Z3_ROOT z3)
