// Against scripts that answer as other versions and sites of Slurm do.
#include "harness/slurm.hpp"

#include "base/text.hpp"
#include "system/child_process.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

class OtherSlurm : public testing::Test {
 protected:
  void SetUp() override { ::setenv("PATH", (folder_.path().string() + ':' + path_).c_str(), 1); }
  void TearDown() override {
    ::setenv("PATH", path_.c_str(), 1);
    ::unsetenv("SQUEUE_PARTITION");
  }

  void install(const std::string& name, const std::string& script) {
    std::filesystem::permissions(folder_.write(name, "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  int status_of_job(const std::string& submitted, const std::string& squeue) {
    install("squeue", squeue);
    return run_batch_command({"echo", submitted}, folder_.path() / "log");
  }

 private:
  ScratchFolder folder_;
  std::string path_ = environment_variable("PATH").value();
};

TEST_F(OtherSlurm, AnExitStatusIsReadInEachVersionsForm) {
  EXPECT_EQ(status_of_job("7", "echo FAILED 1024 NonZeroExitCode"), 4);
  EXPECT_EQ(status_of_job("7", "echo FAILED 9 JobLaunchFailure"), 3);
  EXPECT_EQ(status_of_job("7", "echo FAILED 4:0 NonZeroExitCode"), 4);
  EXPECT_EQ(status_of_job("7", "echo FAILED 1:0 NonZeroExitCode"), 1);
  EXPECT_EQ(status_of_job("7", "echo FAILED 0:9 RaisedSignal"), 3);
  EXPECT_EQ(status_of_job("7", "echo CANCELLED None"), 4);
  EXPECT_EQ(status_of_job("7", "echo squeue: a warning >&2; echo COMPLETED 0:0 None"), 0);
}

TEST_F(OtherSlurm, AJobIsLookedForOnItsOwnClusterAndWithoutFilters) {
  ::setenv("SQUEUE_PARTITION", "another", 1);
  EXPECT_EQ(status_of_job("7;east", R"(case "${SQUEUE_PARTITION-none} $*" in
                                         none*--jobs=7*--clusters=east) echo COMPLETED 0:0 None ;;
                                         *) echo FAILED 1:0 None ;;
                                       esac)"),
            0);
}

TEST_F(OtherSlurm, RanksShareTheCpusOfTheSmallestNode) {
  install("srun", "echo \"$*\" >&2");
  const std::string step = step_command({3, 4, 0, "auto", false}, {"program"});
  EXPECT_THAT(output_of_child({"env", "SLURM_JOB_CPUS_PER_NODE=128,36(x2)", "sh", "-c", step}).text,
              testing::HasSubstr(" --cpus-per-task=9 program"));
}

}  // namespace
}  // namespace shakedown
