// The library passes over an installed folder whose copy of this file is not its own. Count it up in each
// release that changes what a program takes or gives.
//
// 3
