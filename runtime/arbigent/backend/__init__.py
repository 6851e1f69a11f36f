"""The steps that work behind the screen: requests of our own, programs and mocks."""
