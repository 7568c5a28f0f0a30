#include "io/files.hpp"

#include "helpers.hpp"
#include "support/temp_folder.hpp"

namespace larmor {
namespace {

TEST(Files, AFailedAtomicWriteKeepsTheOldText) {
    const TempFolder folder;
    write_atomically(folder / "a", "old");
    const std::string message = message_of<std::runtime_error>([&] {
        const FileSizeLimit limit(4);
        write_atomically(folder / "a", "much longer");
    });
    EXPECT_THAT(message, HasSubstr("File too large"));
    EXPECT_EQ(contents_of(folder / "a"), "old");
    EXPECT_FALSE(exists(partial_path(folder / "a")));
}

TEST(Files, AFolderTakesOneRunAtATime) {
    const TempFolder folder;
    {
        const FolderLock first(folder.path());
        EXPECT_THAT(message_of([&] { FolderLock{folder.path()}; }),
                    HasSubstr("in use by another run"));
    }
    EXPECT_NO_THROW(FolderLock{folder.path()});
}

}  // namespace
}  // namespace larmor
