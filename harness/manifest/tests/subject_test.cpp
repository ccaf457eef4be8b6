#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "manifest/manifest_file.h"
#include "manifest/subject_spec.h"
#include "manifest/type_names.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::manifest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Subjects : public testing::Test {
 protected:
  Subjects() {
    write_file(root / "a.cuh", "");
    write_file(root / "lib/x/b.cuh", "");
  }

  std::vector<Subject> manifest(const std::string& text) const {
    return parse_manifest(text, root / "m.toml");
  }

  // One table over defaults that make a whole subject; its first key is on line 7.
  std::vector<Subject> table(const std::string& keys) const {
    return manifest(
        "[defaults]\nheader = 'a.cuh'\nfunction = 'f'\ntype = 'int'\nop = 'add'\n[[subject]]\n" +
        keys);
  }

  std::vector<std::string> names(const std::string& keys) const {
    std::vector<std::string> found;
    for (const Subject& subject : table(keys)) found.push_back(subject.name);
    return found;
  }

  TemporaryDirectory folder;
  std::filesystem::path root = folder.path();
};

TEST(TypeNames, UsualSpellingsHaveTheirFormat) {
  const std::map<std::string, Format> known{{"long unsigned  long int", Format::u64},
                                            {"signed char", Format::i8},
                                            {"unsigned", Format::u32},
                                            {"short int", Format::i16},
                                            {"::std::uint16_t", Format::u16},
                                            {"cuda::std::int8_t", Format::i8},
                                            {"half", Format::f16},
                                            {"__half2", Format::f16x2},
                                            {"nv_bfloat16", Format::bf16},
                                            {"__nv_bfloat162", Format::bf16x2},
                                            {"at::Half", Format::f16},
                                            {"c10::BFloat16", Format::bf16}};
  for (const auto& [type, format] : known)
    EXPECT_EQ(facts_of_type(type).value().members, std::vector{format}) << type;
  for (const char* type : {"", "long double", "mine::half", "int*"}) {
    EXPECT_EQ(facts_of_type(type), std::nullopt) << type;
  }
}

TEST_F(Subjects, ListsMultiplyAndSkipWhatHasNoMeaning) {
  EXPECT_THAT(names("function = 'do_{op}'\ntypes = 'float, int'\nops = ['add', 'xor']"),
              ElementsAre("do_add<float>", "do_add<int>", "do_xor<int>"));
  EXPECT_THAT(names("call = 'ns::g<{op}_tag>({ptr}, {value})'\nop = 'add,sub'"),
              ElementsAre("ns::g<int, add>", "ns::g<int, sub>"));
  EXPECT_THAT(names("type = 'P<1,2>'\nformat = 'u8'"), ElementsAre("f<P<1,2>>"));
  EXPECT_THAT(names("[[subject]]\nop = 'sub'"), ElementsAre("f<int>:add", "f<int>:sub"));
  EXPECT_EQ(table("op = 'cas'")[0].call, "f({ptr}, {expected}, {value})");
  EXPECT_EQ(table("call = 'g({ptr}, {type}{{value}})'")[0].call, "g({ptr}, int{{value}})");
}

TEST_F(Subjects, OptionsHoldWhereTheyApply) {
  const auto subjects = table("type = 'float'\nop = 'add,max'\nnan = 'propagate'\nulp = 2");
  EXPECT_EQ(subjects[0].semantics, (Semantics{.format = Format::f32, .ulp = 2}));
  EXPECT_EQ(subjects[1].semantics,
            (Semantics{.format = Format::f32, .op = Op::max, .nan = NanRule::propagate}));

  const Subject inheriting = manifest(
      "defaults = {nan = 'ignore', allow = 'zero-sign'}\n[[subject]]\nheader = 'a.cuh'\n"
      "function = 'f'\ntype = 'int'\nop = 'add'\ndeny = 'zero-sign'\nBlock_Size = 64")[0];
  EXPECT_EQ(inheriting.semantics.nan, std::nullopt);
  EXPECT_TRUE(inheriting.allow.empty());
  EXPECT_EQ(inheriting.deny, KindSet{Kind::zero_sign});
  EXPECT_EQ(inheriting.block_size, 64);
}

TEST_F(Subjects, FlagsGiveTargetsAndAbsolutePaths) {
  setenv("ATOMCHECK_TEST_FOLDER", "lib", 1);
  const Subject subject = table(
      "header = 'x/b.cuh'\ninclude = ['<cuda/atomic>', './a.cuh']\n"
      "flags = '''-I${ATOMCHECK_TEST_FOLDER} --system-include=s/../t --pre-include a.cuh -arch 61 "
      "-gencode=arch=compute_86,code=[sm_86,sm_89] --gpu-architecture=sm_90a -code sm_61 "
      "-Xptxas -arch=sm_50 \"-DA=b c\"'''")[0];
  EXPECT_EQ(subject.header, root / "lib/x/b.cuh");
  EXPECT_THAT(subject.includes, ElementsAre("cuda/atomic", root / "a.cuh"));
  EXPECT_THAT(subject.archs, ElementsAre(Arch{61}, Arch{86}, Arch{90, "a"}));
  EXPECT_THAT(subject.flags, ElementsAre("-I", root / "lib", "-isystem", root / "t", "-include",
                                         root / "a.cuh", "-Xptxas", "-arch=sm_50", "-D", "A=b c"));
}

TEST_F(Subjects, ExpectationsMayDependOnTheTarget) {
  const Subject subject =
      table("expect = {sm_61 = 'error', sm_70 = ['hang', 'trap'], default = 'pass'}")[0];
  EXPECT_EQ(subject.expect, Expectation());
  EXPECT_TRUE(subject.expect_on.at({61}).compile_error);
  EXPECT_EQ(subject.expect_on.at({70}).kinds, (KindSet{Kind::hang, Kind::trap}));
  EXPECT_EQ(table("")[0].expect, std::nullopt);
}

TEST_F(Subjects, BadInputNamesItsCause) {
  const std::map<std::string, std::string> causes{
      {"tipe = 'int'", "m.toml:7: unknown key 'tipe'; use one of: header function"},
      {"type = 3", "m.toml:7: 'type' takes text"},
      {"type = 'int'\ntypes = 'int'", "given twice"},
      {"type = ", "m.toml:7: this is not TOML"},
      {"[[[subject]]", "m.toml:7: this is not TOML"},
      {"caf\u00e9 = 1", "m.toml:7: this is not TOML: a letter outside ASCII"},
      {"name = \"\"\"\\\u00e9", "m.toml:7: a letter outside ASCII follows a backslash"},
      {"name = '''\u00e9'''' # \u00e9\nop = \"\\\"\u00e9\"", "unknown op"},
      {fmt::format("{}=1", fmt::join(std::string(200'000, 'a'), ".")), "too many dots"},
      {"ulp = 0x[\"\u01f7\"", "not TOML"},
      {"[other]", "unknown key 'other'"},
      {"ulp = -1", "whole number"},
      {"type = []", "needs a type"},
      {"format = 'f16'", "has a size of 4"},
      {"op = 'nand'", "unknown op"},
      {"type = 'float'\nop = 'xor'", "no meaning"},
      {"function = ''", "needs --function"},
      {"function = 'f'\ncall = 'g'", "not both"},
      {"call = 'f({pointer}, {value})'", "unknown placeholder {pointer}"},
      {"call = 'f({base}, {value})'", "names no cell"},
      {"call = 'f({ptr})'", "no operand"},
      {"call = 'f({ptr}, {value})'\nop = 'cas'", "lacks {expected}"},
      {"call = 'f({ptr}, {expected}, {value})'", "only a cas"},
      {"name = '{ptr}'", "in the name"},
      {"header = 'gone.cuh'", "does not exist"},
      {"header = 'lib/gone.h'", "does not exist"},
      {"header = 'lib'", "not a file"},
      {"header = '${ATOMCHECK_TEST_UNSET}/a.cuh'", "ATOMCHECK_TEST_UNSET is not set"},
      {"flags = '-I'", "needs a value"},
      {"flags = '-DA=\"b'", "not closed"},
      {"flags = '-arch=all'", "names no target"},
      {"nan = 'ignore'", "--nan applies only"},
      {"ulp = 1", "--ulp applies only"},
      {"values = 'finite'", "--values applies only"},
      {"block-size = 2048", "at most 1024"},
      {"block-size = 48\ncollective = 'warp'", "multiple of 32"},
      {"allow = 'hang'\ndeny = 'hang'", "both allowed and denied"},
      {"expect = 'fine'", "unknown outcome"},
      {"expect = ['pass', 'hang']", "no subject can end"},
      {"[[subject]]", "duplicate subject"},
      {"name = 'n'\n[[subject]]\nname = 'n'\nop = 'sub'", "m.toml:8: duplicate name 'n'"},
  };
  for (const auto& bad : causes) {
    EXPECT_THAT([&] { table(bad.first); }, ThrowsMessage<UserError>(HasSubstr(bad.second)));
  }
  EXPECT_THAT([&] { manifest(""); }, ThrowsMessage<UserError>(HasSubstr("no subjects")));
}

TEST_F(Subjects, AHeaderMayDescribeItself) {
  const auto read = [&](const std::string& text) {
    write_file(root / "self.cuh", text);
    return read_annotated_header(root / "self.cuh");
  };
  const auto one = read(
      "\xef\xbb\xbf// Prose.\r\n//: function = 'f'\r\n//: type = 'int'\r\n//:\r\n//: op = 'add'\r\n"
      "#pragma once\r\n//: op = 'sub'\r\n");
  ASSERT_EQ(one.size(), 1);
  EXPECT_EQ(one[0].name, "self");
  EXPECT_EQ(one[0].header, root / "self.cuh");

  const auto two = read(
      "//: defaults = {type = 'int', op = 'add'}\n//: [[subject]]\n//: function = 'f'\n"
      "//: [[subject]]\n//: function = 'g'\n");
  EXPECT_EQ(two.at(1).name, "self:g");
  EXPECT_THAT([&] { read("// Prose.\n//: tipe = 1"); },
              ThrowsMessage<UserError>(HasSubstr("self.cuh:2: unknown key")));
  EXPECT_THAT([&] { read("int x;"); }, ThrowsMessage<UserError>(HasSubstr("what to check")));
}

TEST_F(Subjects, TargetsAreSpeltAsInCMakeAndPyTorch) {
  for (const std::string list :
       {"61;86", "61-real;86-real;86-virtual", "6.1 8.6+PTX", "6.1;8.6+PTX", "sm_61, lto_86"}) {
    EXPECT_THAT(table("arch = '" + list + "'")[0].archs, ElementsAre(Arch{61}, Arch{86})) << list;
  }
  EXPECT_THAT(table("arch = 'Ampere;9.0a'")[0].archs,
              ElementsAre(Arch{80}, Arch{86}, Arch{90, "a"}));
  EXPECT_THAT([&] { table("arch = '86-unreal'"); }, ThrowsMessage<UserError>(HasSubstr("unreal")));
}

TEST_F(Subjects, AnOptionsFileIsRead) {
  write_file(root / "includes.rsp", "-I\"lib\" -DNAME=\\\"x\\\"\r\n-arch=sm_75\r\n");
  const Subject subject = table("flags = '--options-file includes.rsp'")[0];
  EXPECT_THAT(subject.flags, ElementsAre("-I", (root / "lib").string(), "-D", "NAME=\"x\""));
  EXPECT_THAT(subject.archs, ElementsAre(Arch{75}));
}

TEST_F(Subjects, HeadersMayBeAbsentOnlyIfThatIsAllowed) {
  const std::string text =
      "[[subject]]\nheader = '/gone/a.cuh'\ninclude = 'gone.cuh'\nflags = '-include /gone/b.h'\n"
      "function = 'f'\ntype = 'int'\nop = 'add'\n";
  EXPECT_THAT([&] { manifest(text); }, ThrowsMessage<UserError>(HasSubstr("does not exist")));
  EXPECT_EQ(parse_manifest(text, root / "m.toml", Headers::optional)[0].header, "/gone/a.cuh");
}

}  // namespace
}  // namespace atomcheck::manifest
