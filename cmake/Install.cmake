# The program and its libraries find each other by lying in one folder.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(home "${CMAKE_INSTALL_LIBDIR}/boundsmith")
set(config "${CMAKE_INSTALL_LIBDIR}/cmake/boundsmith")

install(TARGETS boundsmith_front boundsmith_interposed EXPORT boundsmith LIBRARY DESTINATION "${home}")
install(TARGETS boundsmith_plugin LIBRARY DESTINATION "${home}")
install(FILES ${boundsmith_halide_labels} DESTINATION "${home}")
install(FILES src/boundsmith.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT boundsmith NAMESPACE boundsmith:: DESTINATION "${config}" FILE boundsmith-targets.cmake)
configure_file(cmake/boundsmith-config.cmake.in generated/boundsmith-config.cmake @ONLY)
write_basic_package_version_file(generated/boundsmith-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/generated/boundsmith-config.cmake"
              "${PROJECT_BINARY_DIR}/generated/boundsmith-config-version.cmake" cmake/boundsmith-check.cmake
        DESTINATION "${config}")

include("${PROJECT_SOURCE_DIR}/cmake/boundsmith-check.cmake")

if(NOT TARGET boundsmith)
    return()
endif()

install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/boundsmith")
# `setup` builds from the source. The installation for Halide 19 in our wheel uses that of the one around it.
set(source share/boundsmith/source)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/boundsmith")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/${source}" SYMBOLIC)
if(NOT BOUNDSMITH_SITE_PACKAGES)
    install(DIRECTORY cmake fuzz rules schemas src tools verifier DESTINATION "${source}" PATTERN python EXCLUDE)
    install(FILES CMakeLists.txt LICENSE DESTINATION "${source}")
endif()
install(TARGETS boundsmith_recorder boundsmith_locator LIBRARY DESTINATION "${home}")
set_target_properties(boundsmith PROPERTIES EXPORT_NAME program)
add_executable(boundsmith::program ALIAS boundsmith)
install(TARGETS boundsmith EXPORT boundsmith RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION "${home}")
if(SKBUILD)
    include(OlderWheel)
    set(BOUNDSMITH_SITE_PACKAGES ../../..)
endif()
if(BOUNDSMITH_SITE_PACKAGES)
    # The wheels of Halide and Z3 will lie beside ours. It carries the other libraries, but for those that every
    # Linux has.
    install(RUNTIME_DEPENDENCY_SET libraries
            PRE_EXCLUDE_REGEXES "^(ld-.*|lib(Halide|z3|c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so"
            LIBRARY DESTINATION "${home}")
    set_target_properties(boundsmith PROPERTIES INSTALL_RPATH
        "$ORIGIN;$ORIGIN/${BOUNDSMITH_SITE_PACKAGES}/halide/lib64;$ORIGIN/${BOUNDSMITH_SITE_PACKAGES}/z3/lib")
else()
    set_target_properties(boundsmith PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                          INSTALL_RPATH "$<TARGET_FILE_DIR:Halide::Halide>;$<TARGET_FILE_DIR:z3::libz3>")
    file(RELATIVE_PATH program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/boundsmith/boundsmith")
    file(CREATE_LINK "${program}" "${PROJECT_BINARY_DIR}/generated/boundsmith" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/generated/boundsmith" TYPE BIN)
endif()
