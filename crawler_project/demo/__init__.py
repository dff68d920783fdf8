"""The site that `zhuwang up --demo` crawls."""
