# Whole campaigns. Suites whose names start with "Stress", "Proof" or "Exhaustive" get a label.

add_subdirectory(agreement)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
atomcheck_test_program(properties_tests SOURCES ${sources}
  LINKS atomcheck_agreement atomcheck_fuzz atomcheck_manifest atomcheck_prove atomcheck_replay atomcheck_report)

function(discover_properties filter label)
  gtest_discover_tests(properties_tests TEST_FILTER "${filter}" DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS ${label})
endfunction()

discover_properties("-Stress*:Proof*:Exhaustive*" properties)
discover_properties("Stress*" stress)
discover_properties("Proof*" prove)
discover_properties("ExhaustiveProof*" exhaustive-proofs)
discover_properties("Exhaustive*-ExhaustiveProof*" exhaustive)
