"""The statistics behind the lesson on separation, one module an exhibit."""
