add_executable(mutation_score main.cpp mutations.cpp trial.cpp)
target_link_libraries(mutation_score PRIVATE atomcheck_manifest atomcheck_prove CLI11::CLI11)
# Its time is spent in the libraries.
target_compile_options(mutation_score PRIVATE -O0)
target_compile_definitions(mutation_score PRIVATE
  ATOMCHECK_MUTATION_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

add_test(NAME Mutation.ASeededSample COMMAND mutation_score 20)
set_tests_properties(Mutation.ASeededSample PROPERTIES LABELS prove)
add_test(NAME Mutation.ASeededSampleOfGroups COMMAND mutation_score --groups 20)
set_tests_properties(Mutation.ASeededSampleOfGroups PROPERTIES LABELS prove)
add_test(NAME ExhaustiveMutation.EveryMutantOfGroups COMMAND mutation_score --groups)
set_tests_properties(ExhaustiveMutation.EveryMutantOfGroups PROPERTIES LABELS exhaustive-proofs)
add_test(NAME StressMutation.EveryMutant COMMAND mutation_score)
set_tests_properties(StressMutation.EveryMutant PROPERTIES LABELS stress)
