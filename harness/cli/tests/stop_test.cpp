// A run that is stopped or refused loses nothing, and leaves no earlier run's pass behind.

#include <csignal>

#include "cli/tests/program.h"

namespace atomcheck::cli {
namespace {

// Right, but only by distributivity, on which the solver spends all that it may.
constexpr std::string_view hard_to_prove = R"(
__device__ unsigned long long add(unsigned long long* cell, unsigned long long value) {
  unsigned long long old = *(volatile unsigned long long*)cell, assumed;
  do {
    assumed = old;
    unsigned long long part = old ^ value, product = part * value;
    asm volatile("" : "+l"(product));
    old = atomicCAS(cell, assumed, (old - part) * value + product);
  } while (old != assumed);
  return old;
})";

class Stopping : public Program {
 protected:
  Stopping() {
    fs::create_directories(scratch);
    prefix = {"TMPDIR=" + scratch.string(), "env", "--default-signal=HUP"};
    write_file(folder / "add.cuh", right_add);
  }

  static Words command(const std::string& name, const Words& more) {
    return Words{name,     "add.cuh", "--function", "add",   "--arch", "sm_86",
                 "--json", "r.json",  "--junit",    "r.xml", "--html", "r.html"} +
           more;
  }

  std::size_t processes() const {
    std::error_code gone;
    return std::ranges::count_if(fs::directory_iterator("/proc"), [&](const fs::path& process) {
      return fs::equivalent(process / "cwd", folder, gone);
    });
  }

  void expect_clean_stop(Child& child, int signal, int exit_code) const {
    kill(child.pid(), signal);
    EXPECT_EQ(child.wait(), exit_code);
    for (const char* name : {"r.json", "r.xml", "r.html"}) {
      EXPECT_THAT(read_file(folder / name), HasSubstr("was interrupted")) << name;
    }
    EXPECT_TRUE(comes_true([&] { return processes() == 0; }));
    EXPECT_TRUE(fs::is_empty(scratch));
  }

  void leave_a_pass() const {
    ASSERT_THAT(run(command("check", int_add + Words{"--cases", "10"})), Ends(0, "PASS"));
  }

  void expect_no_pass() const {
    EXPECT_NE(json("r.json")["verdict"], "pass");
    EXPECT_THAT(read_file(folder / "r.xml"), HasSubstr("<error"));
    EXPECT_THAT(read_file(folder / "r.html"), testing::Not(HasSubstr("1 pass")));
  }

  // A compiler that answers questions, and never finishes a compile.
  Words stuck_compiler() const {
    const fs::path real = ATOMCHECK_NVCC;
    const fs::path nvcc = temporary.path() / "nvcc";
    write_file(nvcc, "#!/bin/sh\ncase $1 in --version | --list-*) exec '" + real.string() +
                         "' \"$1\" ;; esac\ntouch compiling \"$TMPDIR/part\"\nsleep 600\n");
    fs::permissions(nvcc, fs::perms::owner_all);
    fs::remove(temporary.path() / "ptxas");
    fs::create_symlink(real.parent_path() / "ptxas", temporary.path() / "ptxas");
    return {"--nvcc", nvcc};
  }

  bool is_compiling() const {
    return comes_true([&] { return fs::exists(folder / "compiling"); }) &&
           fs::remove(folder / "compiling");
  }

  // Runs until its output has that text.
  std::unique_ptr<Child> start_until(const Words& arguments, const std::string& text) const {
    const fs::path log = temporary.path() / "log";
    const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    auto child = std::make_unique<Child>(command_for(arguments),
                                         Child::Streams{-1, output.get(), output.get()});
    EXPECT_TRUE(comes_true([&] { return read_file(log).find(text) != std::string::npos; }));
    return child;
  }

  const Words int_add{"--type", "int", "--op", "add"};
  const Words endless{"--cases", "1000000000"};
  fs::path scratch = temporary.path() / "scratch";
};

TEST_F(Stopping, EachSignalEndsACompile) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto child =
        start(command(signal == SIGINT ? "prove" : "check", int_add + stuck_compiler()));
    ASSERT_TRUE(is_compiling());
    expect_clean_stop(*child, signal, 3);
  }
}

TEST_F(Stopping, ASignalEndsASimulation) {
  expect_clean_stop(*start_until(command("check", int_add + endless), "checking"), SIGTERM, 3);
  EXPECT_EQ(json("r.json")["results"][0]["verdict"], "inconclusive");
}

TEST_F(Stopping, ASignalEndsAProofAndAddsNoCaveat) {
  write_file(folder / "add.cuh", hard_to_prove);
  const auto child =
      start_until(command("prove", {"--type", "unsigned long long", "--op", "mul"}), "proving");
  std::this_thread::sleep_for(std::chrono::milliseconds(700));
  expect_clean_stop(*child, SIGINT, 3);
  EXPECT_TRUE(json("r.json")["results"][0]["findings"].empty());
}

TEST_F(Stopping, AResultIsPrintedAsItIsSettledAndItsFaultOutranksTheStop) {
  write_file(folder / "race.cuh", racy_add);
  write_file(folder / "hard.cuh", hard_to_prove);
  write_file(folder / "m.toml", R"(subject = [
    {header = "race.cuh", function = "add", type = "int", op = "add"},
    {header = "hard.cuh", function = "add", type = "unsigned long long", op = "mul"}])");
  const auto child = start_until({"prove", "m.toml", "--arch", "sm_86", "--jobs", "1", "--json",
                                  "r.json", "--junit", "r.xml", "--html", "r.html"},
                                 "FAIL");
  expect_clean_stop(*child, SIGINT, 1);
}

TEST_F(Stopping, WhatTimeDidNotReachIsInconclusive) {
  EXPECT_THAT(run(command("check", int_add + endless + Words{"--time", "2s"})),
              Ends(3, "the time ran out"));
  EXPECT_THAT(run(command("prove", int_add + stuck_compiler() + Words{"--time", "1s"})),
              Ends(3, "the time ran out"));
}

TEST_F(Stopping, AKillLeavesNoEarlierPass) {
  leave_a_pass();
  const auto child = start_until(command("check", int_add + endless), "checking");
  kill(child->pid(), SIGKILL);
  child->wait();
  expect_no_pass();
}

TEST_F(Stopping, ARefusalLeavesNoEarlierPass) {
  for (const Words& mistake :
       {Words{"--no-such-flag"}, Words{"--cases", "many"}, Words{"--allow", "all"}}) {
    leave_a_pass();
    EXPECT_EQ(run(command("check", mistake + int_add)).exit_code, 2);
    expect_no_pass();
  }
}

TEST_F(Stopping, AReportNeverReplacesAnInputAHeaderOrAManifest) {
  const std::string manifest =
      R"(subject = [{header = "add.cuh", function = "add", type = "int", op = "add"}])";
  for (const char* name : {"a.toml", "b.toml"}) write_file(folder / name, manifest);
  fs::create_symlink("add.cuh", folder / "link.json");
  for (const char* name : {"a.toml", "b.toml", "add.cuh", "link.json"}) {
    EXPECT_THAT(run({"list", "--json", name, "b.toml"}), Ends(2, "would overwrite")) << name;
  }
  EXPECT_EQ(read_file(folder / "a.toml"), manifest);
  EXPECT_EQ(read_file(folder / "add.cuh"), right_add);
}

TEST_F(Stopping, AMissingTemporaryFolderIsNamed) {
  fs::remove(scratch);
  write_file(folder / "add.cuh", std::string(right_add) + "// " + scratch.string());
  EXPECT_THAT(run(command("check", int_add)), Ends(2, "TMPDIR"));
}

}  // namespace
}  // namespace atomcheck::cli
