#pragma once

#include <clfilter/message.hpp>

#include <memory>
#include <stdexcept>

namespace clfilter {

/// The base of every exception that the library raises itself.
class Error : public std::runtime_error {
 public:
  explicit Error(const Message& message)
      : std::runtime_error(message), message_(std::make_shared<Message>(message)) {}

  /// what(), with the parameters that it mentions.
  const Message& message() const { return *message_; }

 private:
  std::shared_ptr<const Message> message_;  // Shared, so that copying an exception cannot throw.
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
