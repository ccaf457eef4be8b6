// Where the suites find their inputs: in the checkout, or in a bundle that $ATOMCHECK_BUNDLE names.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::properties {

std::filesystem::path root();

// Seeded. A bundle's options read its prebuilt probes.
pipeline::Options options_for(engine::Engines engines);

// The names of the files in properties/specimens, without ".cuh".
std::vector<std::string> specimen_names();
std::vector<Subject> specimen(const std::string& name);

// What the subject's comment says that it has on this target.
Expectation expectation_of(const Subject& subject, const Arch& arch);
const Subject& subject_of(const Result& result, const std::vector<Subject>& subjects);

// The names of the kinds, for comparing and printing.
std::vector<std::string_view> names_in(KindSet kinds);

std::string text_of(const Report& report);

// For suites that need a GPU. Without one they are skipped, except in a bundle, where they fail.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;

  // Whether this GPU can run PTX for that target.
  bool can_run(const Arch& arch) const { return arch.number <= capability_; }

 private:
  unsigned capability_ = 0;
};

inline std::string name_from_parameter(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace atomcheck::properties
