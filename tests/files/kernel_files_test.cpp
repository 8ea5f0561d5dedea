#include <clocale>

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

Kernel from_file(std::string_view contents, const std::string& name = "k.txt") {
  return load_kernel(Folder().write(name, contents).string());
}

std::string fault_in(std::string_view contents, const std::string& name = "k.txt") {
  return message_of<FileError>([&] { return from_file(contents, name); });
}

Values scaled_weights(const Kernel& kernel) {
  Values weights = kernel.weights();
  for (double& weight : weights) weight *= kernel.scale();
  return weights;
}

}  // namespace

TEST_CASE("one kernel in every form that people save it in") {
  for (const std::string text :
       {"0.25 0.5 0.25\n0.5 -1 0\n",
        "\uFEFF0.25,0.5,0.25,\r\n0.5,-1,0,\r\n,,,\r\n",
        "+.25\t5e-1\t1/4\r0.5f\t\u22121\t0",
        "# comment\nA 3x2 blur (sigma = 1.5)\n\n0.25, 0.5, 0.25 % one\n0.5, -1, 0 // two",
        "0,25;0,5;0,25\n0,5;-1;0\n",
        "sep=;\n0,25;0,5;0,25;\n0,5;-1;0;\n",
        "0,25\t0,5\t0,25\n0,5\t-1\t0\n",
        "\"0,25\",\"0,5\",\"0,25\"\n\"0,5\",-1,0\n",
        "\"V1\",\"V2\",\"V3\"\n\"0.25\",\"0.5\",\"0.25\"\n\"0.5\",\"-1\",\"0\"\n",
        "0.25 0.5 0.25;\n0.5 -1 0;\n",
        "3 2\n0.25 0.5 0.25\n0.5 -1 0",
        "2 3\n0.25 0.5 0.25\n0.5 -1 0",
        "3 2 4 0 \n1 2 1\n2 -4 0\n",
        "3x2: 0.25,0.5,0.25  0.5,-1,-",
        "3x2+1+1:\n0.25 0.5\n0.25 0.5 -1 nan",
        "[1 2 1; 2 -4 0]/4",
        "K = [1 2 1\n     2 -4 0] ./ 4;",
        "K =\n\n    0.2500    0.5000    0.2500\n    0.5000   -1.0000         0\n",
        "(1/4) * [[1, 2, 1], [2, -4, 0]]",
        "k = 1/4 * np.array(\n  [[1, 2, 1],\n   [2, -4, 0]])",
        "array([[ 0.25,  0.5 ,\n         0.25],\n       [ 0.5 , -1.  ,  0.  ]], dtype=float32)",
        "[[ 0.25  0.5   0.25]\n [ 0.5  -1.    0.  ]]",
        "[\n [\n  0.25,\n  0.5,\n  0.25\n ],\n [\n  0.5,\n  -1,\n  0\n ]\n]",
        "/* blur */\nstatic const float k[2][3] = {{1.f/4, .5f, .25f},\n  {.5f, -1, 0},};",
        "float k[2][3] = {0.25, 0.5, 0.25, 0.5, -1, 0};",
        "```\n0.25 0.5 0.25\n0.5 -1 0\n```\n",
        "Use this:\r\n\r\n```python\r\n[[0.25, 0.5, 0.25], [0.5, -1, 0]]\r\n```",
        "~~~text\n0.25 0.5 0.25\n0.5 -1 0\n~~~",
        "`[0.25 0.5 0.25; 0.5 -1 0]`",
        "#TODO! check\n#1,2,3\n#X,Y,Z\nGaussian sigma 1.5\n0.25 0.5 0.25\n0.5 -1 0",
        "CONV NONORM\n# a mask\n0.25 0.5 0.25\n0.5 -1 0"}) {
    CAPTURE(text);
    const Kernel kernel = from_file(text);
    CHECK(kernel.size() == Window(3, 2));
    CHECK(scaled_weights(kernel) == Values{0.25, 0.5, 0.25, 0.5, -1, 0});
  }
}

TEST_CASE("what a header says") {
  CHECK(from_file("3 1 2 128\n1 0 -1") == Kernel{{1, 0, -1}}.with_scale(0.5).with_offset(128));
  CHECK(from_file("3x1+0+0: 1 - 1") == Kernel{{1, 0, 1}}.with_anchor({0, 0}));
  CHECK(from_file("CONV NORM\n1 2 1").sum() == 1);
  CHECK(from_file("CONV NORM\n-1 3 -1") == Kernel{{-1, 3, -1}}.with_scale(0.2));
  CHECK(from_file("CONV NORM\n-1 2 -1") == Kernel{{-1, 2, -1}}.with_scale(0.25));
  CHECK(from_file("2\n1 2\n3 4") == Kernel{{1, 2}, {3, 4}});
  CHECK(from_file("3 2 4\n1 2 1\n2 4 2").size() == Window(3, 3));
  CHECK(from_file("3 2 4\n1 2 1\n2 4 2", "k.con").size() == Window(3, 2));
  CHECK(fault_in("3 3 16\n1 2 1\n2 4 2\n1 2 1") ==
        Has{"libvips header of a 3x3 kernel, or the first row of a 3x4"});
  CHECK(fault_in("3 3 16 0\n1 2 1\n2 4 2", "k.mat") == Has{"line 1: the header"});
}

TEST_CASE("rows, columns and commas") {
  CHECK(from_file("0,25;0,5;0,25") == Kernel{{0.25, 0.5, 0.25}});
  CHECK(from_file("1;2;1") == Kernel{{1, 2, 1}});
  CHECK(from_file("1,2\n3,4") == Kernel{{1, 2}, {3, 4}});
  CHECK(from_file("array([1., 2.,\n       3., 4.])") == Kernel{{1, 2, 3, 4}});
  CHECK(load_kernel("1;2;1").size() == Window(1, 3));
  CHECK(load_kernel("1,2;3,4") == Kernel{{1, 2}, {3, 4}});
  CHECK(load_kernel("-1,0,1;-2,0,2;-1,0,1") == Kernel::sobel_x());
  CHECK(fault_in("0,25\n0,5\n0,25") == Has{"decimal commas"});
  CHECK(fault_in("1,2;3,4") == Has{"decimal commas"});
}

TEST_CASE("a malformed kernel file gets its name, the line and the cause") {
  CHECK(fault_in("1 2 1\n\n2 4\n") == Has{"k.txt, line 3: the rows are ragged"});
  CHECK(fault_in("1 2 1\n2 four 2") == Has{"line 2: 'four' is not a weight"});
  CHECK(fault_in("1 2 l\n2 4 2\n1 2 1") == Has{"line 1: 'l'"});
  CHECK(fault_in("1,,1\n1,1,1") == Has{"line 1: a cell is empty"});
  CHECK(fault_in("[[1, ..., 1],\n [1, ..., 1]]") == Has{"left out"});
  CHECK(fault_in("inf 1\n1 1") == Has{"'inf' is not finite"});
  CHECK(fault_in("1/0") == Has{"not finite"});
  CHECK(fault_in("1.0e-03 *\n\n1 2 1") == Has{"'*'"});
  CHECK(fault_in("[1 2 1]'") == Has{"is not a weight"});
  CHECK(fault_in("16 / [1 2 1]") == Has{"'/'"});
  CHECK(fault_in("[[1 2]") == Has{"never closed"});
  CHECK(fault_in("2x2: 1 2 3") == Has{"needs 4 weights"});
  CHECK(fault_in("") == Has{"no weights"});
  CHECK(fault_in(std::string("\xFF\xFE"
                             "1\0",
                             4)) == Has{"UTF-16"});
  CHECK(fault_in(std::string(100000, '[')) == Has{"limit of 16"});
  CHECK(message_of<FileError>([] { return load_kernel("gauss7.txt"); }) ==
        Has{"gauss7.txt: no such kernel file"});
  CHECK(message_of([] { return load_kernel("box:x"); }) == Has{"N or WxH"});
}

TEST_CASE("a row with a bad cell is neither a title nor a comment") {
  for (const std::string cell :
       {"n/a", "N/A", "#N/A", "#DIV/0!", "#NAME?", "#WERT!", "NULL", "Err:502", "25%"}) {
    for (const char* gap : {",", ";", "\t", " ", ", "}) {
      const std::string row = words("\n1", gap, "2", gap, "1");
      for (const std::string& first : {words(cell, gap, "2", gap, "1"), words("1", gap, "2", gap, cell)}) {
        CAPTURE(first);
        CHECK(fault_in(words(first, row, row)) == Has{cell.substr(0, cell.find(':'))});
        CHECK(fault_in(words(first, row, row)) == Has{"line 1"});
      }
    }
    CHECK(fault_in(cell + "\n2\n1") == Has{"line 1"});
  }
  CHECK(fault_in("not measured;0,5;0,25\n0,5;1;0,5") == Has{"'not measured'"});
  CHECK(fault_in("1,2,1\n#REF!,2,1\n1,2,1") == Has{"line 2: the cell '#REF!'"});
}

TEST_CASE("a thousands separator does not split a cell") {
  CHECK(fault_in("0,0625;0,125;0,0625\n0,0625;0,125;0,0625\n0,0625;-0,125;1.062,5") ==
        Has{"line 3: the comma in '1.062,5'"});
  for (const char* text :
       {"1,062.5\t2\n1,062.5\t3", "1,000\t2,000\n3,000\t4,000", "0,5;0.5\n0.5;0,5", "\"1,062\",2\n3,4"})
    CHECK(fault_in(text) == Has{"thousands"});
  CHECK(from_file("1.062,5\n2.125,3") == Kernel{{1.062, 5}, {2.125, 3}});
  CHECK(from_file("1,062;2\n3;4") == Kernel{{1.062, 2}, {3, 4}});
}

TEST_CASE("what looks like other weights is read rightly or refused") {
  CHECK(from_file("0,1/2\n1/2,0") == Kernel{{0, 0.5}, {0.5, 0}});
  CHECK(from_file("1/4,1/2,1/4") == Kernel{{0.25, 0.5, 0.25}});
  CHECK(from_file("1 2 % 3 x 3\n3 4") == Kernel{{1, 2}, {3, 4}});
  CHECK(fault_in("-np.array([[1, 2], [3, 4]])") == Has{"'-np.array'"});
  CHECK(fault_in("25 %;50 %;25 %") == Has{"'%'"});
  CHECK(fault_in("1 000;2 000\n2 000;4 000") == Has{"'1 000'"});
  CHECK(fault_in(",a,b\n0,1,2\n1,3,4") == Has{"number the rows"});
  CHECK(fault_in("1\t2\t#####\n1\t2\t#####") == Has{"'#####'"});
  CHECK(fault_in("####\t####\n1\t2") == Has{"'####'"});
  CHECK(fault_in("-0,25\n1,50\n-0,25") == Has{"decimal commas"});
  CHECK(fault_in("float k[3][3] = {{1}, {2}, {3}};") == Has{"declared 3 by 3"});
}

TEST_CASE("what ImageMagick prints of a kernel") {
  const std::string listing =
      "Kernel #0 \"Comet@90\" of size 3x2+2+0 with values from -2 to 2\n"
      "Forming a output range from -4 to 4 (Zero-Summing)\n"
      " 0:         1       nan        -1\n"
      " 1:         2         0        -2\n";
  CHECK(from_file(listing) == Kernel{{1, 0, -1}, {2, 0, -2}}.with_anchor({2, 0}));
  CHECK(fault_in(listing + listing) == Has{"line 5: a second kernel"});
}

TEST_CASE("presets") {
  CHECK(load_kernel("Gaussian:1.5,5x3") == Kernel::gaussian(1.5, {5, 3}));
  CHECK(load_kernel("box:3x1") == Kernel::box({3, 1}));
  CHECK(load_kernel("sobel-y") == Kernel::sobel_y());
}

TEST_CASE("a kernel's text reads back the same, under any locale") {
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr)
    MESSAGE("SKIPPED under a German locale, which is not installed");
  for_seeds(0, [](Random& random, const Context&) {
    const Kernel kernel = random.kernel(random.window(5))
                              .with_scale(random.between(1, 3) / 3.0)
                              .with_offset(random.between(-1, 1) * 1e-7);
    CHECK(parse_kernel(to_string(kernel)) == kernel);
  });
  std::setlocale(LC_ALL, "C");
}

}  // namespace clfilter::test
