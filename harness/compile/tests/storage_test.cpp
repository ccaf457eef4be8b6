#include "compile/prebuilt_file.h"
#include "compile/tests/compiler_fixture.h"
#include "support/error.h"
#include "support/tests/property.h"

namespace atomcheck::compile {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Storing : public CompilerFixture {
 protected:
  Storing() {
    write("src/h.cuh", "#include \"op.h\"\n__device__ int f(int* p, int v) { return OP(p, v); }\n");
    write("lib/op.h", "#define OP atomicAdd\n");
  }

  manifest::SubjectSpec spec{
      .header = "src/h.cuh", .function = "f", .flags = {"-Ilib"}, .spaces = {"global"}};
};

TEST_F(Storing, TheCacheNeverServesOldCode) {
  const probe::Probe first = compile_one(spec);
  EXPECT_EQ(compile_one(spec).kernels[0].ptx, first.kernels[0].ptx);
  EXPECT_EQ(compiles(), 1);

  const auto written = fs::last_write_time(root() / "lib/op.h");
  fs::last_write_time(write("lib/op.h", "#define OP atomicXor\n"), written);
  EXPECT_THAT(tested_in(compile_one(spec)), ElementsAre(HasSubstr(".xor.")));

  write("src/op.h", "#define OP atomicMax\n");
  EXPECT_THAT(tested_in(compile_one(spec)), ElementsAre(HasSubstr(".max.")));

  for (const auto& entry : fs::recursive_directory_iterator(root() / "cache")) {
    if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_THAT(tested_in(compile_one(spec)), ElementsAre(HasSubstr(".max.")));
}

TEST_F(Storing, ACacheThatCannotBeWrittenIsOnlyAWarning) {
  write("cache", "a file, where a folder should be");
  EXPECT_THAT(compile_one(spec).warnings, ElementsAre(HasSubstr("not cached")));
}

TEST_F(Storing, PrebuiltProbesMoveWithOrWithoutTheirSources) {
  spec.spaces = {"global", "shared"};
  std::vector requests{request(spec), request(spec)};
  requests[1].subject.call = "missing({ptr}, {value})";
  const auto compiled = Compiler(settings).compile_into(root() / "probes", requests);

  fs::create_directory(root() / "bundle");
  for (const char* name : {"src", "lib", "probes"})
    fs::rename(root() / name, root() / "bundle" / name);
  settings = {.prebuilt = root() / "bundle/probes"};
  EXPECT_TRUE(Compiler(settings).can_target({86}));
  EXPECT_FALSE(Compiler(settings).can_target({90}));

  const auto without_sources = compile(requests);
  EXPECT_EQ(without_sources[0].ptx_hash, compiled[0].ptx_hash);
  EXPECT_EQ(without_sources[0].tested, compiled[0].tested);
  EXPECT_THAT(without_sources[1].error, HasSubstr("\"missing\" is undefined"));
  EXPECT_TRUE(without_sources[1].code_is_rejected);

  spec = {.header = "bundle/src/h.cuh",
          .function = "f",
          .flags = {"-Ibundle/lib"},
          .spaces = {"shared"}};
  EXPECT_THAT(tested_in(compile_one(spec)), ElementsAre("atom.shared.add.u32 h.cuh:2"));

  const auto load = [&] { compile_one(spec); };
  write("bundle/lib/op.h", "#define OP atomicXor\n");
  EXPECT_THAT(load, ThrowsMessage<UserError>(HasSubstr("op.h differs")));
  spec.types = {"unsigned"};
  EXPECT_THAT(load, ThrowsMessage<UserError>(HasSubstr("has no probe of f<unsigned>")));
  fs::resize_file(root() / "bundle/probes/sm_86.probes", 100);
  EXPECT_THAT(load, ThrowsMessage<UserError>(HasSubstr("damaged")));
}

StoredProbe any_stored_probe() {
  StoredProbe stored{.key = any_text(), .name = any_text(), .header = any_text()};
  stored.sources = any_list(2, [] { return SourceStamp{any_bits(), any_text(), any_text()}; });
  if (any_bool()) {
    stored.probe = {.error = "e" + any_text(), .code_is_rejected = any_bool()};
  } else {
    stored.probe.result_kind = static_cast<probe::ResultKind>(*rc::gen::inRange(0, 3));
    stored.probe.warnings = any_list(2, any_text);
    stored.probe.kernels = {{Space::shared, any_text(), any_text() + any_text() + ";\n"}};
  }
  return stored;
}

TEST(PrebuiltFile, GivesBackWhatWasStored) {
  const TemporaryDirectory folder;
  const auto stored_parts = [](const StoredProbe& it) {
    const std::string ptx = it.probe.kernels.empty() ? "" : it.probe.kernels[0].ptx;
    return std::tuple(it.key, it.name, it.header, it.sources, it.probe.result_kind, it.probe.error,
                      it.probe.code_is_rejected, it.probe.warnings, ptx);
  };
  EXPECT_TRUE(holds_for(200, [&] {
    const std::vector<StoredProbe> written = any_list(4, any_stored_probe);
    write_stored_probes(folder.path() / "file", written);
    const bool same = std::ranges::equal(read_stored_probes(folder.path() / "file"), written, {},
                                         stored_parts, stored_parts);
    RC_ASSERT(same);
  }));
}

}  // namespace
}  // namespace atomcheck::compile
