# Runs the spec files in the file that $PORTENT_TEST_LIST names, in its order.
# Save as portent_order.rb, and run: rspec --require ./portent_order.rb
# If the list is empty or names a file that is gone, every file runs, the listed ones first.
require "rspec/core"

module PortentOrder
  def ordered_example_groups
    files = File.readlines(ENV.fetch("PORTENT_TEST_LIST"), chomp: true).reject(&:empty?)
    ranks = files.each_with_index.to_h { |file, rank| [File.expand_path(file), rank] }
    by_file = super.group_by { |group| File.expand_path(group.metadata[:rerun_file_path]) }
    listed = ranks.keys.flat_map { |file| by_file.fetch(file, []) }
    found = ranks.keys.count { |file| File.exist?(file) }
    return listed if listed.any? && found == ranks.size

    warn "portent: #{found} of #{ranks.size} listed spec files exist, so all examples run"
    listed | by_file.values.flatten
  end
end

unless ENV.fetch("PORTENT_TEST_LIST", "").empty?
  RSpec::Core::World.prepend(PortentOrder)
  RSpec.configure { |config| config.fail_if_no_examples = true }
end
