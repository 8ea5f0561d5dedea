#pragma once

#include <stdexcept>

namespace clfilter {

/// The base of every exception that the library raises itself.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value that the call does not allow.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A device that is missing, or a driver call that failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device lacks something that the job needs, such as f64.
class Unsupported : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The job does not fit in device memory, even in bands.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The progress callback asked to stop.
class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace clfilter
