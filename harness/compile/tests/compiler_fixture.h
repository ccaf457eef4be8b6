// A folder of headers with a cache of its own, and an nvcc that counts its compiles.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "compile/compiler.h"
#include "compile/toolchain.h"
#include "manifest/subject_spec.h"
#include "support/files.h"

namespace atomcheck::compile {

class CompilerFixture : public testing::Test {
 protected:
  CompilerFixture() {
    setenv("ATOMCHECK_CACHE", (root() / "cache").c_str(), 1);
    const Toolchain real = find_toolchain({});
    settings.ccbin = real.ccbin;
    settings.nvcc = write("tools/nvcc", "#!/bin/sh\necho \"$*\" >> \"$0.log\"\nexec '" +
                                            real.nvcc.string() + "' \"$@\"\n");
    std::filesystem::permissions(settings.nvcc, std::filesystem::perms::owner_all);
    std::filesystem::create_symlink(real.ptxas, root() / "tools/ptxas");
  }

  const std::filesystem::path& root() const { return folder_.path(); }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const {
    write_file(root() / name, text);
    return root() / name;
  }

  // Unless the spec says otherwise: an add on int, in h.cuh, for sm_86.
  probe::Request request(manifest::SubjectSpec spec) const {
    if (spec.header.empty()) spec.header = "h.cuh";
    if (spec.types.empty()) spec.types = {"int"};
    if (spec.ops.empty()) spec.ops = {"add"};
    if (spec.archs.empty()) spec.archs = {"sm_86"};
    const Subject subject = manifest::resolve(spec, root()).front();
    return {subject, subject.archs.front()};
  }

  std::vector<probe::Probe> compile(const std::vector<probe::Request>& requests) const {
    return Compiler(settings).compile(requests, probe::Purpose::campaign);
  }

  probe::Probe compile_one(const manifest::SubjectSpec& spec) const {
    return compile({request(spec)})[0];
  }

  int compiles() const {
    const std::string log = read_file(root() / "tools/nvcc.log");
    int count = 0;
    for (auto at = log.find(" -ptx "); at != std::string::npos; at = log.find(" -ptx ", at + 1)) {
      ++count;
    }
    return count;
  }

  Settings settings;

 private:
  TemporaryDirectory folder_;
};

inline std::vector<std::string> tested_in(const probe::Probe& probe) {
  std::vector<std::string> lines;
  lines.reserve(probe.tested.size());
  for (const auto& [instruction, source] : probe.tested)
    lines.push_back(instruction + ' ' + source);
  return lines;
}

}  // namespace atomcheck::compile
