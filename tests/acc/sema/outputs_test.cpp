#include "acc/sema/outputs.hpp"

#include "models.hpp"

namespace larmor::acc {
namespace {

std::string output_error(const std::string& text) {
    return input_error_of([&] { model_from("field c; field vec3 u;\n" + text); });
}

TEST(Outputs, AreDeclaredByNameOrByExpression) {
    const Model model = model_from(R"(
        field c; field vec3 u;
        let slice = 2 * c;
        spectrum energy = u;
        spectrum flux = c, u.z;
        average u, slice;
        slice square = c^2;
        if false { planar_rms um = u; }
    )");
    const Outputs& outputs = model.outputs();
    ASSERT_EQ(outputs.spectra.size(), 2);
    EXPECT_TRUE(outputs.spectra[0].right.empty());
    EXPECT_EQ(outputs.spectra[1].left.text, "c, u.z");
    EXPECT_EQ(outputs.spectra[1].right.at(0).node, outputs.averages.at(0).components.at(2).node);
    EXPECT_EQ(outputs.averages.at(1).name, "slice");
    EXPECT_EQ(outputs.slices.at(0).text, "c^2");
    EXPECT_TRUE(outputs.planar_rms.empty());
}

TEST(Outputs, OfAnImporterReplaceThoseOfTheSameName) {
    const Model model = model_from("import mhd; spectrum kinetic = sqrt(rho) * u;");
    ASSERT_EQ(model.outputs().spectra.size(), 4);
    EXPECT_EQ(model.outputs().spectra[0].left.text, "sqrt(rho) * u");
}

TEST(Outputs, MistakesAreNamed) {
    using testing::HasSubstr;
    EXPECT_THAT(output_error("spectrum s = c, u;"), HasSubstr("2:17: the spectrum 's' pairs"));
    EXPECT_THAT(output_error("spectrum s = c, cc;"), HasSubstr("unknown name 'cc'"));
    EXPECT_THAT(output_error("average c, uu;"), HasSubstr("2:12: unknown name 'uu'"));
    EXPECT_THAT(output_error("slice c, c;"), HasSubstr("'c' is already declared"));
    EXPECT_THAT(output_error("slice hot = c > 1;"), HasSubstr("must be a number"));
}

}  // namespace
}  // namespace larmor::acc
