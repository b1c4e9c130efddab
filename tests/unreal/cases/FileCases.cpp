#include <filesystem>

#include "Case.h"
#include "TensorFlowFileComponent.h"

#if !defined(_WIN32)
#include <sys/resource.h>

#include <csignal>
#endif

CASE(BytesAreSavedIntoNewFoldersAndReadBack) {
  auto* Files = Case::NewComponent<UTensorFlowFileComponent>();
  const FString Folder = Files->ProjectContentsDirectory() + u"Größe 1/deep";
  TArray<uint8> Bytes;
  EXPECT(Files->SaveBytesToFile({9, 9, 9, 9}, Folder, u"a.bin") && Files->SaveBytesToFile({1, 0, 2}, Folder, u"a.bin"));
  EXPECT(Files->ReadBytesFromFile(u"Content/Größe 1/deep/", u"a.bin", Bytes));
  EXPECT_EQUAL(Bytes, TArray<uint8>{1, 0, 2});

  FString Relative, Directory, Name;
  Files->ProjectRelativePath(Folder / u"a.bin", Relative);
  Files->SplitFullPath(Relative, Directory, Name);
  EXPECT_EQUAL(Directory + u"|" + Name, u"Content/Größe 1/deep|a.bin");

  EXPECT(!Files->ReadBytesFromFile(Folder, u"b.bin", Bytes) && Bytes.IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "b.bin is missing");
}

CASE(AFailedSaveLeavesTheOldFileWholeAndNothingElse) {
  auto* Files = Case::NewComponent<UTensorFlowFileComponent>();
  TArray<uint8> Bytes;
  EXPECT(Files->SaveBytesToPath({1, 2, 3}, u"Saved/model/weights"));
  EXPECT(!Files->SaveBytesToPath({4}, u"Saved/model") && !Files->SaveBytesToPath({4}, u"Saved/model/weights/under"));
#if !defined(_WIN32)
  // As a full disk does, this fails the write half way.
  const rlimit Limit{1 << 16, 1 << 16};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &Limit);
  Bytes.SetNum(1 << 17);
  EXPECT(!Files->SaveBytesToPath(Bytes, u"Saved/model/weights"));
  EXPECT_CONTAINS(StandIn::Logged, "weights: File too large");
#endif
  EXPECT(Files->ReadBytesFromPath(u"Saved/model/weights", Bytes));
  EXPECT_EQUAL(Bytes, TArray<uint8>{1, 2, 3});
  EXPECT_EQUAL(std::distance(std::filesystem::recursive_directory_iterator("Project/Saved"), {}), 2);
}
