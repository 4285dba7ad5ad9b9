suites += {'flow': files('brief_sample.cpp', 'files.cpp', 'one_type.cpp', 'ordered_window.cpp', 'partitions.cpp', 'parts.cpp', 'pipeline.cpp', 'resume.cpp', 'shared_budget.cpp')}
scripts += meson.is_cross_build() ? [] : 'layers'
